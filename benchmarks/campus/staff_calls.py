"""What teachers and admins ask for."""

from functools import partial

from benchmarks.campus.calls import Call, Who
from resources.selectors.counting import Period

teacher, admin = partial(Call, Who.TEACHER), partial(Call, Who.ADMIN)


def _periods(*paths: str) -> list[str]:
    return [f"{path}?period={period}" for path in paths for period in Period.values]


TEACHERS_PAGES = [
    "/",
    "/teach/",
    "/teach/?q={word}",
    "/teach/new/",
    "/teach/upload/",
    "/teach/ticks/groups/?groups_like={digits}",
    "/teach/trash/",
    "/resources/{taught}/",
    "/resources/{taught}/edit/",
    "/resources/{taught}/sharing/",
    "/resources/{taught}/sharing/?q={digits}",
    "/resources/{taught}/decisions/",
    "/courses/new/",
    "/courses/{course}/",
    "/courses/{course}/edit/",
    "/courses/{course}/copy/",
    "/courses/{course}/people/",
    "/courses/{course}/people/?q={digits}",
    "/courses/sections/{section}/",
    "/courses/sections/{section}/?q={word}",
    "/assignments/set/",
    "/assignments/new/?course={course}",
    "/assignments/{assignment}/",
    "/assignments/{assignment}/edit/",
    "/resources/{taught}/statistics/?period=all",
    *_periods("/courses/{course}/statistics/", "/teach/statistics/"),
]
ADMINS_PAGES = [
    "/teach/upload/",
    "/teach/new/",
    "/assignments/new/",
    "/manage/",
    "/manage/accounts/",
    "/manage/accounts/?q={digits}",
    "/manage/accounts/?role=student&page={deep}",
    "/manage/accounts/new/",
    "/manage/accounts/{student}/",
    "/manage/accounts/{student}/data/",
    "/manage/roles/",
    "/manage/roles/teacher/",
    "/manage/settings/",
    "/manage/access/?person={username}&resource={for_all}",
    "/manage/access/?person={digits}&title={word}",
    "/manage/status/",
    "/manage/audit/",
    "/manage/audit/?q={username}",
    "/manage/audit/?kind=permissions&until={day}",
    "/manage/audit/?page={deep}",
    "/manage/audit/export/?since={day}&until={day}",
    "/manage/import/roster/",
    "/manage/import/catalogue/",
    "/manage/review/",
    "/manage/review/{waiting}/",
    "/manage/reports/",
    "/manage/reports/?show=settled",
    "/manage/reports/{report}/",
    "/manage/subjects/",
    "/manage/subjects/{subject}/",
    "/manage/search/",
    "/manage/search/?days=180",
    "/manage/search/synonyms/",
    "/manage/search/synonyms/{synonyms}/",
    "/manage/rings/",
    "/manage/rings/confirmed/",
    "/manage/rings/cleared/",
    "/manage/rings/{ring}/",
    "/manage/recommendations/",
    "/manage/recommendations/runs/{run}/",
    "/manage/recommendations/shelves/?days=90",
    "/manage/recommendations/methods/",
    "/manage/recommendations/clusters/",
    "/manage/recommendations/behaviours/",
]
PAGES = [*map(teacher, TEACHERS_PAGES), *map(admin, ADMINS_PAGES)]

TEACHERS_API = [
    "me/resources/",
    "trash/",
    "resources/{taught}/sharing/",
    "resources/{taught}/decisions/",
    "resources/{taught}/moderation/",
    "resources/{taught}/access/{student}/",
    "resources/{taught}/statistics/?period=all",
    "courses/{course}/people/",
    "assignments/",
    "assignments/{assignment}/progress/",
    *_periods("courses/{course}/statistics/", "me/statistics/"),
]
ADMINS_API = [
    "accounts/",
    "accounts/?q={digits}",
    "accounts/{student}/",
    "roles/",
    "review/",
    "review/{waiting}/",
    "reports/",
    "search/insights/",
    "search/synonyms/",
    "rings/?state=confirmed",
    "rings/{ring}/",
    "rings/{ring}/accounts/",
]
API = [
    *(teacher(f"/api/v1/{path}") for path in TEACHERS_API),
    *(admin(f"/api/v1/{path}") for path in ADMINS_API),
]

ADD = teacher(
    "/api/v1/resources/", method="POST", data={"title": "{query}", "url": "https://example.org/"}, status=201
)
EDIT = teacher("/api/v1/resources/{taught}/", method="PATCH", data={"description": "{query}"})
WRITES = [ADD, EDIT]
