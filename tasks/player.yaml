description: Plays the rows that `offletctl feed player` sends, a thousand a second
rate: 1kHz
offlet: timer
hyplet: player
