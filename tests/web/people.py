from django.contrib.auth.models import User


def sign_in(client, login):
    """Sign in as if through GitHub. In the invented project, cleo_chair leads SIG Node."""
    user, _ = User.objects.get_or_create(username=login)
    client.force_login(user)
    return user
