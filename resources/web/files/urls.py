from django.urls import include, path

from resources.web.files import uploading, views

one_resource = [
    path("read/", views.read, name="read"),
    path("download/", views.download, name="download"),
    path("thumbnail/", views.thumbnail, name="thumbnail"),
    path("pages/<id:number>/", views.page, name="page"),
]

app_name = "files"
urlpatterns = [
    path("resources/<id:resource_id>/", include(one_resource)),
    path("teach/upload/", uploading.upload, name="upload"),
]
