from maifi_udp.cli import main

main()
