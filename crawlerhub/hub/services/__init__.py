"""What a hub does unasked: schedules, outputs, retention and importing rule files."""
