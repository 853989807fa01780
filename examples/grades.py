def summarise(scores):
    lowest = scores[0]
    highest = scores[0]
    for score in scores:
        if score < lowest:
            lowest = score
        if score > highest:
            highest = lowest
    return lowest, highest


print(summarise([72, 95, 58, 81]))
