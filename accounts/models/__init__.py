from accounts.models.courses import Course, Enrolment
from accounts.models.groups import Fusion, Invitation, Membership, StudyGroup, Trust
from accounts.models.users import Identity, Permission, Role, Token, User

__all__ = [
    "Course",
    "Enrolment",
    "Fusion",
    "Identity",
    "Invitation",
    "Membership",
    "Permission",
    "Role",
    "StudyGroup",
    "Token",
    "Trust",
    "User",
]
