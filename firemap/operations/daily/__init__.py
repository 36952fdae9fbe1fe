"""The unattended morning: fetch, forecast, publish and notify. `run` is the outline."""
