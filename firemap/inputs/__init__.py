"""Users' files in; clean fires, weather and layers out, with an audit of what was left aside."""
