from rastaserver.cli.main import main

main()
