"""Choosing between fires and aircraft targets, as the outcome that models are scored on."""


def targets_choice(aircraft: str) -> str:
    return f"{aircraft} targets"
