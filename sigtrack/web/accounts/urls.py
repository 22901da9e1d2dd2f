from django.urls import path

from sigtrack.web.accounts import views

urlpatterns = [
    path("sign-in/", views.sign_in, name="sign-in"),
    path("sign-in/github/", views.to_github, name="sign-in-github"),
    path("sign-in/github/callback/", views.from_github, name="github_callback"),  # allauth's name
    path("sign-in/<slug:token>/", views.by_link, name="sign-in-link"),
    path("sign-out/", views.sign_out, name="sign-out"),
]
