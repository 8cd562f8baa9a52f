"""Fixed texts by which the router measures an embedder and a catalog."""

# Requests that a company's tools are unlikely to serve. How close they come to a catalog shows
# how close a message can come by chance.
UNRELATED = """\
Who painted the ceiling of the Sistine Chapel?
Why do cats purr?
Explain how volcanoes form
Write a short poem about autumn
What was the cause of the First World War?
How tall can a giraffe grow?
Is Pluto still a planet?
My sister is getting married in June
What do you think about modern art?
How do I get my toddler to sleep?
Give me a name for my goldfish
Who is the greatest tennis player of all time?
What is the difference between a frog and a toad?
I had a strange dream last night
How do bees make honey?
Teach me to juggle
Which came first, Rome or Athens?
How deep is the Pacific?
I can't decide whether to grow a beard
When should I prune my roses?
What happens at the end of Hamlet?
How many strings does a cello have?
Help me apologise to my neighbour
Are ghosts real?
What makes the northern lights?
Describe a day in the life of a Viking
How do I tie a bow tie?
My knee hurts when I climb stairs
What are the rules of cricket?
Who wrote Pride and Prejudice?
How does a bill become a law?
I am so bored today
Can you prove that there are endless primes?
Why is my sourdough so flat?
Tell me about the pyramids
What is the best way to learn the piano?
How do I get a wine stain out of a carpet?
Do penguins have knees?
Should I paint the fence myself?
Make up a bedtime story about a dragon""".splitlines()

# An embedder reads Chinese if it pairs each of these with its translation.
TRANSLATED = {
    "The dog is asleep in the garden.": "狗在花园里睡觉。",
    "I forgot my password.": "我忘记了密码。",
    "This soup is too salty.": "这碗汤太咸了。",
    "When does the next train leave?": "下一班火车什么时候开？",
    "She teaches chemistry.": "她教化学。",
    "Please refund my purchase.": "请给我退款。",
}
