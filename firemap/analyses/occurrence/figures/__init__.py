"""The charts of the analyst's pages, as plotly figures. Nothing here imports Streamlit."""
