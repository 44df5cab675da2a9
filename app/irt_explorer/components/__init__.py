"""The Panel components that pages are made of."""
