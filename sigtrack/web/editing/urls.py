from django.urls import path

from sigtrack.web.editing import views

urlpatterns = [
    path("entries/add/<slug:kind>/", views.add, name="add-entry"),
    path("entries/retract/<slug:uid>/", views.retract, name="retract-entry"),
]
