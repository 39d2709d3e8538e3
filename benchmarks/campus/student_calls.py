"""What students ask for."""

from functools import partial

from benchmarks.campus.calls import Call, Who
from benchmarks.campus.probe import NOTHING
from recommender.services.choosing import FOLLOWS
from resources.selectors.shelves import Shelf

student, arriving, member = (partial(Call, who) for who in (Who.STUDENT, Who.ARRIVING, Who.MEMBER))
OPENING = ("/", "/resources/{unopened}/")
DRAWN = "it starts a process that draws the page, once for all readers"

YARDSTICK = student(NOTHING, "a view that does nothing", no_target="it is the yardstick")
# These come before all others, while nobody has seen today's list.
ARRIVALS = [
    YARDSTICK,
    arriving("/", "first visit of the day"),
    arriving("/", "again", after=("/",)),
    arriving("/", "after opening something", after=OPENING),
    arriving("/for-you/more/2/", "after opening something", after=OPENING, in_place=True),
    Call(Who.NEWCOMER, "/", "a newcomer"),
    Call(Who.UNPREPARED, "/", "no prepared list"),
    arriving("/api/v1/recommendations/daily/", "first visit of the day"),
    Call(Who.FIRST_MEMBER, "/groups/{group}/", "first visit of the day"),
    Call(Who.UNPREPARED_MEMBER, "/groups/{group}/", "no prepared list"),
]

PAGES = [
    *(student(f"/for-you/{shelf}/") for shelf in FOLLOWS),
    *(student(f"/shelf/{shelf}/") for shelf in Shelf.values),
    *map(
        student,
        [
            "/interests/",
            "/resources/",
            "/resources/?subject={subject}&sort={sort}",
            "/resources/?type={type}&sort={sort}&page={page}",
            "/resources/?sort={sort}&page={deep}",
            "/resources/?course={course}",
            "/resources/?teacher={teacher}",
            "/resources/teachers/",
            "/resources/{unopened}/",
            "/resources/{with_file}/",
            "/resources/{resource}/reviews/",
            "/resources/{resource}/report/",
            "/resources/{edited}/versions/",
            "/resources/{edited}/versions/2/",
            "/resources/{with_file}/read/?page={page}",
            "/resources/{with_file}/download/",
            "/resources/{with_pdf}/thumbnail/",
            "/shelf/",
            "/shelf/history/?page={page}",
            "/notifications/",
            "/courses/",
            "/courses/?q={digits}",
            "/courses/{course}/",
            "/search/?q={query}",
            "/search/?q={query}&sort=rating",
            "/search/?q={query}&type={type}&page={page}",
            "/search/?q={misspelt}",
            "/search/suggest/?q={prefix}",
            "/search/topics/?q={query}",
            "/groups/trust/",
            "/groups/trust/?q={digits}",
            "/assignments/",
            "/assignments/{assignment}/",
            "/account/",
            "/account/password/",
            "/account/tokens/",
            "/account/data/",
            "/api/v1/docs/",
        ],
    ),
    student("/resources/{with_pdf}/pages/1/", "seen before", after=("/resources/{with_pdf}/pages/1/",)),
    student("/resources/{undrawn[0]}/pages/{undrawn[1]}/", "never seen", no_target=DRAWN),
    member("/groups/"),
    member("/groups/{group}/", "again", after=("/groups/{group}/",)),
    member("/groups/{group}/members/"),
    Call(Who.GROUP_OWNER, "/groups/{group}/settings/"),
    *(Call(Who.VISITOR, path, "a visitor") for path in ("/sign-in/", "/password/forgot/", "/healthz")),
    Call(Who.VISITOR, "/branding/any/colours", "a visitor"),
]

API = [
    *(student(f"/api/v1/recommendations/shelves/{shelf}/") for shelf in FOLLOWS),
    *(
        student(f"/api/v1/{path}")
        for path in [
            "recommendations/daily/?page=2",
            "me/",
            "me/tokens/",
            "me/dismissals/",
            "me/interests/",
            "me/goals/",
            "me/invitations/",
            "me/assignments/",
            "accounts/{me}/data/",
            "people/?q={digits}",
            "resources/",
            "resources/?subject={subject}&sort={sort}",
            "resources/?sort={sort}&page={deep}",
            "resources/{unopened}/",
            "resources/{rated}/rating/",
            "resources/{resource}/reviews/",
            "resources/{resource}/similar/",
            "resources/{unopened}/estimate/",
            "resources/{edited}/versions/",
            "resources/{edited}/versions/2/",
            "resources/{edited}/versions/2/changes/",
            "resources/{with_file}/download/",
            "resources/{with_file}/file/",
            "resources/{with_file}/text/",
            "resources/{with_file}/playback/",
            "subjects/",
            "shelf/plan/",
            "shelf/history/",
            "notifications/",
            "courses/",
            "courses/?own=true",
            "courses/{course}/",
            "courses/{course}/sections/",
            "assignments/{assignment}/",
            "search/?q={query}",
            "search/suggest/?q={prefix}",
            "search/topics/?q={query}",
            "trust/",
            "trust/suggestions/",
            "schema/",
        ]
    ),
    student(
        "/api/v1/resources/{with_pdf}/pages/1/", "seen before", after=("/resources/{with_pdf}/pages/1/",)
    ),
    member("/api/v1/groups/"),
    *(member(f"/api/v1/groups/{{group}}/{part}") for part in ("", "invitations/", "list/", "plan/")),
]

pressing = partial(student, method="POST", in_place=True)
RATE = pressing("/resources/{resource}/rate/", data={"stars": "{stars}"})
FAVOURITE, PLAN, COMPLETE = (
    pressing("/resources/{resource}/mark/", mark, data={"set": mark})
    for mark in ("favourite", "planned", "completed")
)
DISMISS = pressing("/resources/{unopened}/dismiss/", data={"kind": "not_interested"})
API_RATE = student("/api/v1/resources/{resource}/rating/", method="PUT", data={"stars": "{stars}"})
API_PLAN = student("/api/v1/resources/{resource}/marks/", method="PATCH", data={"planned": True})
WRITES = [
    RATE,
    FAVOURITE,
    PLAN,
    COMPLETE,
    DISMISS,
    API_RATE,
    API_PLAN,
    student("/search/chosen/", method="POST", data={"q": "{query}", "resource": "{resource}"}, status=204),
    student("/interests/", method="POST", data={"text": "{query:.200}"}, status=302),
    student("/api/v1/resources/{unopened}/views/", method="POST", status=204),
    member("/groups/{group}/votes/{for_all}/", method="POST", data={"value": 1}, in_place=True),
]
