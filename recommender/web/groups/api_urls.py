from django.urls import include, path

from recommender.web.assignments import api as api_assignments
from recommender.web.groups import api as api_groups
from recommender.web.rings import api as api_rings

one_group = [
    path("", api_groups.OneGroup.as_view(), name="group"),
    path("owner/", api_groups.Owner.as_view(), name="group_owner"),
    path("members/<id:user_id>/", api_groups.Member.as_view(), name="group_member"),
    path("invitations/", api_groups.Invitations.as_view(), name="group_invitations"),
    path("invitations/<id:user_id>/", api_groups.OneInvitation.as_view(), name="group_invitation"),
    path("answer/", api_groups.Answer.as_view(), name="group_answer"),
    path("list/", api_groups.List.as_view(), name="group_list"),
    path("votes/<id:resource_id>/", api_groups.OwnVote.as_view(), name="group_vote"),
    path("plan/", api_groups.Plan.as_view(), name="group_plan"),
    path("plan/<id:resource_id>/", api_groups.Planned.as_view(), name="group_planned"),
]
one_ring = [
    path("", api_rings.OneRing.as_view(), name="ring"),
    path("accounts/", api_rings.Members.as_view(), name="ring_members"),
    path("accounts/<id:user_id>/", api_rings.OneMember.as_view(), name="ring_member"),
]

urlpatterns = [
    path("trust/", api_groups.Trusted.as_view(), name="trust"),
    path("trust/suggestions/", api_groups.TrustSuggestions.as_view(), name="trust_suggestions"),
    path("trust/<id:user_id>/", api_groups.OneTrusted.as_view(), name="trust_person"),
    path("groups/", api_groups.Groups.as_view(), name="groups"),
    path("groups/<id:group_id>/", include(one_group)),
    path("me/invitations/", api_groups.OwnInvitations.as_view(), name="own_invitations"),
    path("me/assignments/", api_assignments.OwnAssignments.as_view(), name="own_assignments"),
    path("assignments/", api_assignments.Assignments.as_view(), name="assignments"),
    path("assignments/<id:assignment_id>/", api_assignments.OneAssignment.as_view(), name="assignment"),
    path(
        "assignments/<id:assignment_id>/progress/",
        api_assignments.Progress.as_view(),
        name="assignment_progress",
    ),
    path("rings/", api_rings.Rings.as_view(), name="rings"),
    path("rings/check/", api_rings.Check.as_view(), name="check_rings"),
    path("rings/<id:ring_id>/", include(one_ring)),
]
