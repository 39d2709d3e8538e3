from django.urls import path

from portal.imports import views

urlpatterns = [
    path("manage/import/roster/", views.roster, name="import_roster"),
    path("manage/import/roster/links/", views.roster_links, name="roster_links"),
    path("manage/import/catalogue/", views.catalogue, name="import_catalogue"),
]
