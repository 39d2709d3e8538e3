"""The mixed load: of each hundred requests, 72 are pages, 18 are API reads and 10 are writes.

Opening a resource also records a view, the home page records what it showed, and a search is tallied, so about
half of the requests write to the database. Teachers' edits make caches and the index catch up all the time.
"""

from benchmarks.campus import staff_calls
from benchmarks.campus import student_calls as calls
from benchmarks.campus.student_calls import member, student

STUDENT_PAGES = [
    (student("/"), 14),
    (student("/for-you/more/2/", in_place=True), 1),
    (student("/resources/{unopened}/"), 12),
    (student("/resources/{resource}/"), 6),
    (student("/resources/{with_file}/read/?page={page}"), 3),
    (student("/resources/{with_file}/download/"), 2),
    (student("/resources/"), 3),
    (student("/resources/?subject={subject}&sort={sort}&page={page}"), 4),
    (student("/search/?q={query}"), 8),
    (student("/search/suggest/?q={prefix}"), 5),
    (student("/courses/{course}/"), 6),
    (student("/shelf/"), 3),
    (student("/assignments/"), 1),
    (student("/notifications/"), 1),
    (member("/groups/{group}/"), 1),
]
MIX = [
    *STUDENT_PAGES,
    (staff_calls.teacher("/teach/"), 1),
    (staff_calls.teacher("/courses/{course}/"), 1),
    (student("/api/v1/recommendations/daily/"), 4),
    (student("/api/v1/resources/?subject={subject}&sort={sort}"), 4),
    (student("/api/v1/resources/{resource}/"), 6),
    (student("/api/v1/search/?q={query}"), 3),
    (student("/api/v1/notifications/"), 1),
    (calls.RATE, 2),
    (calls.FAVOURITE, 1.5),
    (calls.PLAN, 1.5),
    (calls.COMPLETE, 2),
    (calls.DISMISS, 1),
    (calls.API_RATE, 0.9),
    (calls.API_PLAN, 0.9),
    (staff_calls.ADD, 0.1),
    (staff_calls.EDIT, 0.1),
]
