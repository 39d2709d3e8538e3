from django.urls import include, path

from resources.web.teaching.api import bulk, courses, review, statistics, subjects

one_course = [
    path("", courses.OneCourse.as_view(), name="course"),
    path("copy/", courses.CopyCourse.as_view(), name="copy_course"),
    path("people/", courses.Roster.as_view(), name="course_people"),
    path("people/<id:user_id>/", courses.OneEnrolment.as_view(), name="enrolment"),
    path("sections/", courses.Sections.as_view(), name="sections"),
    path("statistics/", statistics.OfCourse.as_view(), name="course_statistics"),
]
one_section = [
    path("", courses.OneSection.as_view(), name="section"),
    path("resources/", courses.Placements.as_view(), name="placements"),
    path("resources/<id:resource_id>/", courses.OnePlacement.as_view(), name="placement"),
]
one_resource = [
    path("statistics/", statistics.OfResource.as_view(), name="resource_statistics"),
    path("decisions/", review.Decisions.as_view(), name="decisions"),
    path("report/", review.SendReport.as_view(), name="send_report"),
    path("takedown/", review.Takedown.as_view(), name="takedown"),
    path("moderation/", review.ModeratorsNotes.as_view(), name="moderators_notes"),
    path("reviews/<id:user_id>/", review.WrittenReview.as_view(), name="written_review"),
]

urlpatterns = [
    path("courses/", courses.Courses.as_view(), name="courses"),
    path("courses/<id:course_id>/", include(one_course)),
    path("sections/<id:section_id>/", include(one_section)),
    path("resources/<id:resource_id>/", include(one_resource)),
    path("me/statistics/", statistics.Own.as_view(), name="own_statistics"),
    path("bulk/details/", bulk.Details.as_view(), name="bulk_details"),
    path("bulk/audience/", bulk.Audience.as_view(), name="bulk_audience"),
    path("bulk/place/", bulk.Place.as_view(), name="bulk_place"),
    path("bulk/trash/", bulk.Trash.as_view(), name="bulk_trash"),
    path("undo/", bulk.Undo.as_view(), name="undo"),
    path("review/", review.Queue.as_view(), name="review_queue"),
    path("review/<id:resource_id>/", review.UnderReview.as_view(), name="review"),
    path("reports/", review.Reports.as_view(), name="reports"),
    path("reports/<id:report_id>/settle/", review.Settle.as_view(), name="settle_report"),
    path("subjects/new/", subjects.NewSubject.as_view(), name="new_subject"),
    path("subjects/<id:subject_id>/", subjects.OneSubject.as_view(), name="subject"),
    path("subjects/<id:subject_id>/merge/", subjects.Merge.as_view(), name="merge_subject"),
]
