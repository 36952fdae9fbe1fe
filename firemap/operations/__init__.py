"""What happens each morning after a build: forecasts, and the briefing."""
