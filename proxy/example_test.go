package proxy_test

import (
	"context"
	"log"

	"github.com/unsway/unsway/config"
	"github.com/unsway/unsway/proxy"
)

func Example() {
	ctx := context.Background()
	setup, err := config.Load(ctx, "unsway.yaml")
	if err != nil {
		log.Fatal(err)
	}
	defer setup.Close()
	p, err := proxy.New(setup.Gate, proxy.Options{Upstream: "https://api.openai.com", Agent: setup.Agent})
	if err != nil {
		log.Fatal(err)
	}
	listener, err := p.Listen("127.0.0.1:8788")
	if err != nil {
		log.Fatal(err)
	}
	log.Print(p.Serve(ctx, listener))
}
