from pictaxa.cli import main

main()
