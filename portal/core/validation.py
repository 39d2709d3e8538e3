from collections.abc import Collection

from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.db.models import Model
from django.utils.translation import gettext as _

from portal.core.errors import Invalid


def validate(instance: Model, *, exclude: Collection[str] = ()) -> None:
    """Check a row against its model's rules, and refuse with the first one it breaks."""
    for field, value in vars(instance).items():
        if isinstance(value, str) and "\0" in value:
            raise Invalid(_("Text cannot contain a null character."), field=field)
    try:
        instance.full_clean(exclude=exclude)
    except ValidationError as error:
        field, messages = next(iter(error.message_dict.items()))
        raise Invalid(messages[0], field=None if field == NON_FIELD_ERRORS else field) from None
