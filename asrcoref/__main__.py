from asrcoref.cli import main

main()
