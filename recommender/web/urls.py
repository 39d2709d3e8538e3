from django.urls import include, path

from recommender.web import behaviours, figures, runs, steering, today, topics

manage = [
    path("", runs.overview, name="runs"),
    path("runs/start/", runs.start, name="start_run"),
    path("runs/<id:run_id>/", runs.detail, name="run"),
    path("runs/<id:run_id>/live/", runs.make_live, name="make_live"),
    path("shelves/", figures.shelves, name="shelf_figures"),
    path("methods/", figures.methods, name="methods"),
    path("clusters/", figures.clusters, name="clusters"),
    path("behaviours/", behaviours.page, name="behaviours"),
]

app_name = "recommender"
urlpatterns = [
    path("", today.home, name="home"),
    path("for-you/more/<id:number>/", today.more, name="more"),
    path("for-you/<slug:name>/", today.shelf, name="shelf"),
    path("resources/<id:resource_id>/dismiss/", steering.dismiss, name="dismiss"),
    path("interests/", steering.interests, name="interests"),
    path("interests/choose/", steering.choose, name="choose"),
    path("interests/goals/<id:goal_id>/remove/", steering.remove_goal, name="remove_goal"),
    path("interests/personalise/", steering.personalise, name="personalise"),
    path("interests/reset/", steering.reset, name="reset"),
    path("search/topics/", topics.page, name="topics"),
    path("manage/recommendations/", include(manage)),
]
