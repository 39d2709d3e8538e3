from django.urls import include, path

from resources.web.files import api

one_resource = [
    path("download/", api.Download.as_view(), name="download"),
    path("file/", api.Reading.as_view(), name="file"),
    path("text/", api.Text.as_view(), name="file_text"),
    path("pages/<id:number>/", api.Picture.as_view(), name="file_page"),
    path("playback/", api.Playing.as_view(), name="playback"),
]

urlpatterns = [
    path("resources/<id:resource_id>/", include(one_resource)),
    path("uploads/", api.Uploads.as_view(), name="uploads"),
    path("uploads/proposals/", api.Proposals.as_view(), name="upload_proposals"),
]
