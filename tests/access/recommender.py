from recommender.models import Run
from recommender.services.steering import add_goal
from tests.access.rules import ADMIN, READERS, SIGNED_IN, Rule, one


def goal_of_student(world):
    return [add_goal(actor=world.student, text="pass corporate finance").pk]


def earlier_run(world):
    return [Run.objects.create(state=Run.State.RETIRED).pk]


def up_next(world):
    return ["up-next"]


def known(world):
    return {"kind": "known"}


def goal(world):
    return {"text": "learn SQL"}


RULES = [
    Rule("recommender:home", SIGNED_IN),
    Rule("recommender:more", SIGNED_IN, args=lambda world: [2]),
    Rule("recommender:shelf", SIGNED_IN, args=up_next),
    Rule("recommender:dismiss", READERS, "post", one, known),
    Rule("recommender:interests", SIGNED_IN),
    Rule("recommender:interests", SIGNED_IN, "post", data=goal),
    Rule("recommender:choose", SIGNED_IN, "post"),
    Rule("recommender:remove_goal", {"student"}, "post", goal_of_student),
    Rule("recommender:personalise", SIGNED_IN, "post"),
    Rule("recommender:reset", SIGNED_IN, "post"),
    Rule("recommender:runs", ADMIN),
    Rule("recommender:start_run", ADMIN, "post"),
    Rule("recommender:run", ADMIN, args=earlier_run),
    Rule("recommender:make_live", ADMIN, "post", earlier_run),
    Rule("recommender:shelf_figures", ADMIN),
    Rule("recommender:methods", ADMIN),
    Rule("recommender:methods", ADMIN, "post"),
    Rule("recommender:clusters", ADMIN),
    Rule("recommender:behaviours", ADMIN),
    Rule("recommender:behaviours", ADMIN, "post"),
    Rule("api:daily", SIGNED_IN),
    Rule("api:recommended_shelf", SIGNED_IN, args=up_next),
    Rule("api:similar", READERS, args=one),
    Rule("api:estimate", READERS, args=one),
    Rule("api:dismissal", READERS, "put", one, known),
    Rule("api:dismissal", SIGNED_IN, "delete", one),
    Rule("api:dismissals", SIGNED_IN),
    Rule("api:interests", SIGNED_IN),
    Rule("api:interests", SIGNED_IN, "patch", data=lambda world: {"personalised": False}),
    Rule("api:reset_interests", SIGNED_IN, "post"),
    Rule("api:reset_interests", SIGNED_IN, "delete"),
    Rule("api:goals", SIGNED_IN),
    Rule("api:goals", SIGNED_IN, "post", data=goal),
    Rule("api:goal", {"student"}, "delete", goal_of_student),
]
