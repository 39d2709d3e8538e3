from django.urls import path

from search.web import managing, pages

app_name = "search"
urlpatterns = [
    path("search/", pages.results_page, name="results"),
    path("search/suggest/", pages.suggest, name="suggest"),
    path("search/chosen/", pages.chosen, name="chosen"),
    path("manage/search/", managing.insights_page, name="insights"),
    path("manage/search/synonyms/", managing.synonyms, name="synonyms"),
    path("manage/search/synonyms/<id:rule_id>/", managing.synonyms, name="edit_synonyms"),
    path("manage/search/synonyms/<id:rule_id>/delete/", managing.delete, name="delete_synonyms"),
]
