from django.urls import path

from search.web import api

urlpatterns = [
    path("search/", api.Searching.as_view(), name="search"),
    path("search/suggest/", api.Suggestions.as_view(), name="search_suggest"),
    path("search/choices/", api.Choices.as_view(), name="search_choices"),
    path("search/insights/", api.Insights.as_view(), name="search_insights"),
    path("search/synonyms/", api.SynonymList.as_view(), name="synonyms"),
    path("search/synonyms/<id:rule_id>/", api.OneSynonymRule.as_view(), name="synonym_rule"),
]
