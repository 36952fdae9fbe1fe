"""The map: a constant folium map whose canvas is recoloured in the browser."""
