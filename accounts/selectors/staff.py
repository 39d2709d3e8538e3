from django.db.models import QuerySet

from accounts.models import Permission, Role, User


def holders_of(permission: Permission) -> QuerySet[User]:
    """Active accounts whose role has it, for telling them that work is waiting."""
    roles = [role for role in Role.objects.all() if permission in role.permissions]
    return User.objects.filter(role__in=roles, is_active=True)
