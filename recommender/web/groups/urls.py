"""Study groups, trust, assignments and rings share one namespace, as they share `templates/groups/`."""

from django.urls import include, path

from recommender.web.assignments import pages as assignments
from recommender.web.groups import choosing, members, trust
from recommender.web.rings import pages as rings

one_group = [
    path("", choosing.group, name="group"),
    path("votes/<id:resource_id>/", choosing.vote, name="vote"),
    path("suggestions/<id:resource_id>/", choosing.suggest, name="suggest"),
    path("plan/<id:resource_id>/", choosing.plan, name="plan"),
    path("answer/", members.answer, name="answer"),
    path("members/", members.members, name="members"),
    path("members/change/", members.member, name="member"),
    path("leave/", members.leave, name="leave"),
    path("settings/", members.settings, name="settings"),
    path("delete/", members.delete, name="delete"),
]
set_work = [
    path("", assignments.assignments, name="assignments"),
    path("set/", assignments.assignments_set, name="assignments_set"),
    path("new/", assignments.new, name="new_assignment"),
    path("<id:assignment_id>/", assignments.assignment, name="assignment"),
    path("<id:assignment_id>/edit/", assignments.edit, name="edit_assignment"),
    path("<id:assignment_id>/withdraw/", assignments.withdraw, name="withdraw_assignment"),
]
queue = [
    path("", rings.rings, name="rings"),
    path("confirmed/", rings.rings, {"state": "confirmed"}, name="confirmed_rings"),
    path("cleared/", rings.rings, {"state": "cleared"}, name="cleared_rings"),
    path("check/", rings.check, name="check_rings"),
    path("<id:ring_id>/", rings.ring, name="ring"),
    path("<id:ring_id>/decide/", rings.decide, name="decide_ring"),
    path("<id:ring_id>/accounts/<id:user_id>/", rings.member, name="ring_member"),
]

app_name = "groups"
urlpatterns = [
    path("groups/", members.groups, name="list"),
    path("groups/trust/", trust.trust, name="trust"),
    path("groups/trust/<id:user_id>/", trust.trust_person, name="trust_person"),
    path("groups/<id:group_id>/", include(one_group)),
    path("assignments/", include(set_work)),
    path("manage/rings/", include(queue)),
]
