# It is compiled because a server checks or draws a seed for every game.
