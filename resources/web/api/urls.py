from django.urls import include, path

from resources.web.api import resources, studying, versions

one_resource = [
    path("", resources.OneResource.as_view(), name="resource"),
    path("sharing/", resources.Sharing.as_view(), name="sharing"),
    path("transfer/", resources.Transfer.as_view(), name="transfer"),
    path("versions/", versions.Versions.as_view(), name="versions"),
    path("versions/<id:number>/", versions.OneVersion.as_view(), name="version"),
    path("versions/<id:number>/changes/", versions.Differences.as_view(), name="version_changes"),
    path("versions/<id:number>/restore/", versions.Restore.as_view(), name="restore_version"),
    path("views/", studying.Views.as_view(), name="views"),
    path("marks/", studying.Marks.as_view(), name="marks"),
    path("rating/", studying.OwnRating.as_view(), name="rating"),
    path("reviews/", studying.Reviews.as_view(), name="reviews"),
]

urlpatterns = [
    path("resources/", resources.Resources.as_view(), name="resources"),
    path("resources/<id:resource_id>/", include(one_resource)),
    path("me/resources/", resources.Own.as_view(), name="own_resources"),
    path("trash/", resources.Trash.as_view(), name="trash"),
    path("trash/<id:resource_id>/", resources.Trashed.as_view(), name="trashed"),
    path("subjects/", resources.Subjects.as_view(), name="subjects"),
    path("shelf/<slug:name>/", studying.OwnShelf.as_view(), name="shelf"),
    path("notifications/", studying.Notifications.as_view(), name="notifications"),
]
