"""The stages that turn a study file into a results folder."""
