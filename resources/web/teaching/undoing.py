from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from portal.core import undo as reversals
from portal.core.web.replies import back, offer_undo


def say_undoable(request: HttpRequest, text: str, token: str) -> None:
    offer_undo(request, text, reverse("teaching:undo"), {"token": token})


@require_POST
def undo(request: HttpRequest) -> HttpResponse:
    reversals.undo(actor=request.user, token=request.POST.get("token", ""))
    messages.success(request, _("That is undone."))
    return back(request)
