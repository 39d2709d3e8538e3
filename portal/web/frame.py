"""What the frame around every page needs to know."""

from functools import partial
from typing import Any

from django.conf import settings
from django.http import HttpRequest

from accounts.actors import can
from accounts.models import Permission
from portal.web.navigation import manage_pages_for, sections_for
from resources.selectors.notifications import unread_count


def frame(request: HttpRequest) -> dict[str, Any]:
    sections = sections_for(request.user)
    here = [
        link
        for link in sections
        if request.path == link.url or (link.url != "/" and request.path.startswith(link.url))
    ]
    return {
        "sections": sections,
        "current_section": here[0] if here else None,
        "may": {permission.value: can(request.user, permission) for permission in Permission},
        "is_demo": settings.DEMO,
        # Templates call these, so a fragment that does not show them costs nothing.
        "manage_pages": partial(manage_pages_for, request.user),
        "unread_count": partial(unread_count, request.user),
    }
