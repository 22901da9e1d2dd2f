"""An invented project to try sigtrack on."""
