from django.urls import include, path

from resources.web import browsing, editing, history, sharing, studying

one_resource = [
    path("", studying.detail, name="detail"),
    path("mark/", studying.mark, name="mark"),
    path("rate/", studying.rate, name="rate"),
    path("reviews/", studying.reviews, name="reviews"),
    path("edit/", editing.edit, name="edit"),
    path("delete/", editing.delete, name="delete"),
    path("undelete/", editing.undelete, name="undelete"),
    path("purge/", editing.purge, name="purge"),
    path("sharing/", sharing.sharing, name="sharing"),
    path("sharing/person/", sharing.person, name="share_with_person"),
    path("versions/", history.versions, name="versions"),
    path("versions/<id:number>/", history.version, name="version"),
    path("versions/<id:number>/restore/", history.restore, name="restore_version"),
    path("versions/<id:number>/withdraw/", history.withdraw, name="withdraw_version"),
]

app_name = "resources"
urlpatterns = [
    path("resources/", browsing.library, name="library"),
    path("resources/teachers/", browsing.teachers, name="teachers"),
    path("resources/<id:resource_id>/", include(one_resource)),
    path("shelf/", browsing.shelf, name="shelf"),
    path("shelf/<slug:name>/", browsing.shelf, name="named_shelf"),
    path("notifications/", browsing.notifications, name="notifications"),
    path("teach/", browsing.own, name="own"),
    path("teach/new/", editing.new, name="new"),
    path("teach/ticks/<slug:name>/", sharing.ticks, name="ticks"),
    path("teach/trash/", browsing.trash, name="trash"),
]
