from django.urls import path

from resources.web.files import views

app_name = "files"
urlpatterns = [path("resources/<id:resource_id>/download/", views.download, name="download")]
