"""The login. It stands in front of Streamlit, and uses neither its cookies nor its own login."""
