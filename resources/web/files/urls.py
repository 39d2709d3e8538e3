from django.urls import include, path

from resources.web.files import views

one_resource = [
    path("download/", views.download, name="download"),
    path("thumbnail/", views.thumbnail, name="thumbnail"),
    path("pages/<id:number>/", views.page, name="page"),
]

app_name = "files"
urlpatterns = [path("resources/<id:resource_id>/", include(one_resource))]
