from django.urls import path

from sigtrack.web.editing import views

urlpatterns = [
    path("entries/add/<slug:kind>/", views.add, name="add-entry"),
    path("entries/edit/<slug:uid>/", views.edit, name="edit-entry"),
    path("entries/retract/<slug:uid>/", views.retract, name="retract-entry"),
    path("entries/restore/<slug:uid>/", views.restore, name="restore-entry"),
    path("entries/erase/<slug:uid>/", views.erase, name="erase-entry"),
    path("entries/undo/<int:serial>/", views.undo, name="undo-save"),
]
