module example.com/turnout-intranet

go 1.26.0
