from pydantic import ValidationError


class InputError(ValueError):
    """Something a person typed or wrote cannot be used. The message is fit to show them."""


class NotFoundError(InputError):
    """What was asked for is well formed, but we hold nothing by that name."""


def describe_invalid(error: ValidationError) -> str:
    """Name the first few bad fields on one line, without pydantic's echo of their values."""
    return "; ".join(
        f"{'.'.join(map(str, fault['loc']))}: {fault['msg'].removeprefix('Value error, ')}".lstrip(
            ": "
        )
        for fault in error.errors()[:3]
    )
