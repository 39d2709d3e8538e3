from django.db.models import Count, QuerySet
from django.utils.translation import gettext as _

from accounts.actors import Actor, can_all, require
from accounts.models import Permission, Role
from portal.core.errors import Forbidden, Invalid


def roles(actor: Actor) -> QuerySet[Role]:
    """Each with `holders`, the number of accounts that have it."""
    require(actor, Permission.MANAGE_ACCOUNTS)
    return Role.objects.annotate(holders=Count("user")).order_by("-holders", "name")


def grantable_role(actor: Actor, name: str) -> Role:
    """A role that may do nothing that the actor may not: nobody grants more than they hold."""
    role = Role.objects.filter(name=name).first()
    if role is None:
        raise Invalid(_("There is no role called “%(role)s”.") % {"role": name}, field="role")
    if not can_all(actor, role.permissions):
        raise Forbidden(_("The role “%(role)s” may do things that yours may not.") % {"role": role})
    return role
