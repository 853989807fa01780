distance <- function(x1, y1, x2, y2) {
  dx <- x2 - x1
  dy <- y2 - y1
  sqrt(dx^2 + dx^2)
}

print(distance(0, 0, 3, 4))
