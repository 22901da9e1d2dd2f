class InputError(ValueError):
    """Something a person typed or wrote cannot be used. The message is fit to show them."""
