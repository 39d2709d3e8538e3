from django.urls import include, path

from resources.web.teaching import (
    bulk,
    courses,
    people,
    reports,
    review,
    sections,
    statistics,
    subjects,
    undoing,
)

one_course = [
    path("", courses.course, name="course"),
    path("edit/", courses.edit, name="edit_course"),
    path("delete/", courses.delete, name="delete_course"),
    path("copy/", courses.copy, name="copy_course"),
    path("share/", courses.share, name="share_with_class"),
    path("people/", people.course_people, name="people"),
    path("people/remove/", people.remove, name="remove_people"),
    path("sections/", sections.add, name="add_section"),
    path("statistics/", statistics.of_course, name="course_statistics"),
]
one_section = [
    path("", sections.section, name="section"),
    path("move/", sections.move, name="move_section"),
    path("remove/", sections.remove, name="remove_section"),
    path("place/", sections.place, name="place"),
    path("arrange/", sections.arrange, name="arrange"),
]
one_resource = [
    path("statistics/", statistics.of_resource, name="resource_statistics"),
    path("decisions/", review.decisions, name="decisions"),
    path("report/", reports.report, name="report"),
    path("put-back/", reports.put_back, name="put_back"),
    path("reviews/<id:user_id>/remove/", reports.remove_review, name="remove_review"),
]
managing = [
    path("review/", review.queue, name="review_queue"),
    path("review/<id:resource_id>/", review.review, name="review"),
    path("reports/", reports.queue, name="reports"),
    path("reports/<id:report_id>/", reports.settle, name="settle_report"),
    path("subjects/", subjects.subjects, name="subjects"),
    path("subjects/<id:subject_id>/", subjects.subjects, name="subject"),
    path("subjects/<id:subject_id>/remove/", subjects.remove, name="remove_subject"),
]

app_name = "teaching"
urlpatterns = [
    path("courses/", courses.course_list, name="courses"),
    path("courses/new/", courses.new, name="new_course"),
    path("courses/<id:course_id>/", include(one_course)),
    path("courses/sections/<id:section_id>/", include(one_section)),
    path("resources/<id:resource_id>/", include(one_resource)),
    path("teach/bulk/trash/", bulk.trash, name="bulk_trash"),
    path("teach/bulk/<slug:action>/", bulk.bulk, name="bulk"),
    path("teach/statistics/", statistics.own, name="statistics"),
    path("undo/", undoing.undo, name="undo"),
    path("manage/", include(managing)),
]
