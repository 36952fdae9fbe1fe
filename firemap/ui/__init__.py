"""Everything that imports Streamlit, folium or plotly."""
