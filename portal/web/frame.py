"""What every page is told, besides what its view gives it. These names win over a view's."""

from functools import cached_property, partial
from typing import Any

from django.conf import settings
from django.contrib.messages import get_messages
from django.http import HttpRequest
from django.middleware.csrf import get_token
from markupsafe import Markup

from accounts.actors import active_user, can
from accounts.models import Permission
from portal.core.branding.current import branding
from portal.web.navigation import manage_pages_for, sections_for
from resources.selectors.notifications import unread_count

PERMISSIONS = {permission.value: permission for permission in Permission}


class CsrfInput:
    """The hidden field of every form. Django would mask the token afresh for each, of dozens in a page."""

    def __init__(self, request: HttpRequest) -> None:
        self._request = request

    @cached_property
    def token(self) -> str:
        return get_token(self._request)

    @cached_property
    def _html(self) -> Markup:
        return Markup(f'<input type="hidden" name="csrfmiddlewaretoken" value="{self.token}">')

    def __str__(self) -> str:
        return self._html


def frame(request: HttpRequest) -> dict[str, Any]:
    user = active_user(request.user) or request.user
    sections = sections_for(user)
    here = [
        link
        for link in sections
        if request.path == link.url or (link.url != "/" and request.path.startswith(link.url))
    ]
    return {
        "user": user,
        "messages": get_messages(request),
        "csrf_input": CsrfInput(request),
        "branding": branding(),
        "sections": sections,
        "current_section": here[0] if here else None,
        "may": {name: can(user, permission) for name, permission in PERMISSIONS.items()},
        "is_demo": settings.DEMO,
        # Templates call these, so a fragment that does not show them costs nothing.
        "manage_pages": partial(manage_pages_for, user),
        "unread_count": partial(unread_count, user),
    }
