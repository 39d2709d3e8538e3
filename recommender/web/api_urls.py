from django.urls import path

from recommender.web import api, topics

urlpatterns = [
    path("recommendations/daily/", api.Daily.as_view(), name="daily"),
    path("recommendations/shelves/<slug:name>/", api.OneShelf.as_view(), name="recommended_shelf"),
    path("resources/<id:resource_id>/similar/", api.Similar.as_view(), name="similar"),
    path("resources/<id:resource_id>/estimate/", api.Estimate.as_view(), name="estimate"),
    path("resources/<id:resource_id>/dismissal/", api.OneDismissal.as_view(), name="dismissal"),
    path("me/dismissals/", api.Dismissals.as_view(), name="dismissals"),
    path("me/interests/", api.Interests.as_view(), name="interests"),
    path("me/interests/reset/", api.Reset.as_view(), name="reset_interests"),
    path("me/goals/", api.Goals.as_view(), name="goals"),
    path("me/goals/<id:goal_id>/", api.OneGoal.as_view(), name="goal"),
    path("search/topics/", topics.Topics.as_view(), name="search_topics"),
]
