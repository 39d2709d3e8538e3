from django.urls import include, path

from resources.web.files import api

one_resource = [
    path("download/", api.Download.as_view(), name="download"),
]

urlpatterns = [path("resources/<id:resource_id>/", include(one_resource))]
