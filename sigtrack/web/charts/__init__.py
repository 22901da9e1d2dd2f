"""The figures that Plotly draws."""
