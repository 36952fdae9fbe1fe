"""The charts of the analyst's pages, as plotly figures. Nothing here imports Streamlit.

The sentences that those pages lead with are in `answers`.
"""
